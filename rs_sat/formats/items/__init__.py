"""Tables that name items, such as images, whose true concepts nobody knows."""
