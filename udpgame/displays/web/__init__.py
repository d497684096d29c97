"""The browser as a display: a web server for live play, and replays as HTML files. docs/web.md explains."""
