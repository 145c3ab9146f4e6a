"""What is worked out from a video or audio file. It needs no Django."""
