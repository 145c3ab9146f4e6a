"""What every page and API route is built from: template tags, charts, forms and pagination. No models."""
