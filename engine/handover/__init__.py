"""What leaves the console: reports, exports, and the care taken over both."""
