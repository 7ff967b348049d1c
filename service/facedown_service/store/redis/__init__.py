"""The store on Redis: standalone, Sentinel or Cluster."""
