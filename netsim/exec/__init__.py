"""Runs any program in a network namespace whose IP packets pass through the link model."""
