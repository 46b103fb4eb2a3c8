"""Measures pictures: keypoints, local descriptors and global descriptors."""
