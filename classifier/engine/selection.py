"""Which segment is best to label next."""


def informativeness(probability: float) -> float:
    """Uncertainty sampling: 1 where the classifier cannot tell, and 0 where it is sure."""
    return 1 - abs(2 * probability - 1)
