"""The pointer-generator of See, Liu and Manning (2017), which the paper uses."""
