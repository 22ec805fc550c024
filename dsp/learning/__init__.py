"""What every recogniser needs: data, augmentation, plain-array models, fitting and scoring."""
