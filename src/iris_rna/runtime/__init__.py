"""What any part may need: errors, progress, compiling, processes and safe writes."""
