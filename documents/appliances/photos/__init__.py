"""Phone photos: finds the paper in one, and draws it flat and evenly lit. See docs/architecture/photos.md."""
