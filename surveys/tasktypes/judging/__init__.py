"""What `compare` and `rate` share: systems' outputs, judged blind."""
