"""The model of a link: its grammar, loss, queue, traces and presets. It uses no socket and no clock."""
