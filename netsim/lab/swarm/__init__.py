"""Randomized scenarios on bad links, with the protocol's promises checked throughout."""
