"""EAN and UPC barcodes, in photos and in the catalog."""
