"""Motor, instrument-like or impact (Misdariis et al. 2010), and each category's perceptual space."""
