"""JSON requests and their answers, which the pipe and the HTTP server share."""
