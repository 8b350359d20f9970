"""The normal sample that tumours are made from: its phasing, and each fragment's labels."""
