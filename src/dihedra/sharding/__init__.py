"""Long jobs, as a folder of Parquet shards: resumable, on this machine or on a Dask cluster."""
