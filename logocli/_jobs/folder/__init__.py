"""What `detect` and `propose` share: a resumable run over a folder."""
