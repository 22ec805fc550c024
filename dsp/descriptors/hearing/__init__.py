"""Models of the ear, on which the perceptual descriptors rest."""
