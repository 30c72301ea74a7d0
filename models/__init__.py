"""The starter injury model and its model card."""
