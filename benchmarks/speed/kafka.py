"""Four services and a broker on the same cores, against `tocsin.run` on the same posts."""
