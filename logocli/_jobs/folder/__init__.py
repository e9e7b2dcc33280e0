"""What `detect`, `propose` and `search` share: a resumable run over a folder."""
