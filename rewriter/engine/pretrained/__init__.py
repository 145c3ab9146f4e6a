"""`best`: a pretrained sequence-to-sequence model, fine-tuned with PyTorch and served through CTranslate2."""
