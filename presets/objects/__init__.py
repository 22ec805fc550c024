"""Objects to strike: the pads, the listening test's stimuli, and those that the user has captured."""
