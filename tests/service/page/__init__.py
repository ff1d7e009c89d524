"""The web page in Chromium, against a real server on loopback. As a package, its tests can share both."""
