"""The part of the compact engine that is trained beforehand, on invented faces."""
