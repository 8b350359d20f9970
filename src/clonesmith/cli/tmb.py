"""`clonesmith tmb`: from a cohort's mutations to the choice of panel and threshold."""

import typer

from clonesmith.cli import tmb_data, tmb_model
from clonesmith.cli.tmb_options import grouped

tmb = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Count tumour mutational burden, and predict whom a gene panel selects and how many respond.\n\n"
    "A model for planning studies, not a diagnostic.",
)
for _command in (
    tmb_data.count,
    tmb_model.predict,
    tmb_model.simulate,
    tmb_data.fit,
    tmb_model.harmonise,
    tmb_model.design,
    tmb_model.report,
    tmb_data.reproduce,
):
    tmb.command()(grouped(_command))
