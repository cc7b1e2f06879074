"""The engine of the F²Key paper: pix2pix infers a spectrogram, and a Siamese ViT compares it."""
