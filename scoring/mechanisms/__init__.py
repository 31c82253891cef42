"""One file a mechanism. None imports torch until it computes, so the registry stays light."""
