"""The engine process: one for each workspace, which reads the drop folder, learns, and publishes snapshots."""
