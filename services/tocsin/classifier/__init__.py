"""Information types and informativeness, from two CNNs."""
