"""Result folders, with their manifests, locks and archives."""
