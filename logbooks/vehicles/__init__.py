"""From GPS pings to stops, trips and lanes. Times are in days since 1970, and distances in km."""
