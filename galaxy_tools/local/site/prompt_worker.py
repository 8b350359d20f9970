"""Two waits of the local server's Celery worker, which no setting shortens."""

from celery.signals import worker_ready
from galaxy.celery import celery_app
from kombu.transport.sqlalchemy import Transport

Transport.polling_interval = 0.25  # every job and upload waits here for its turn, by default up to a second


@worker_ready.connect
def start_helpers(**_: object) -> None:
    """They import Galaxy, which is better done while the server starts than during the first job."""
    celery_app.fork_pool.schedule(int)
