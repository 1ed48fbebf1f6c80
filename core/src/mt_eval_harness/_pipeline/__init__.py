"""Building a method inside its stages, giving them their files, and guarding them."""
