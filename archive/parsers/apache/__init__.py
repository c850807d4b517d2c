"""What Apache's own services send: notifications of pull requests, issues, discussions and commits."""
