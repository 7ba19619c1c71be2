"""The pictures that show an `Overlay`. A problem's scene names the chart that stands in for it."""
