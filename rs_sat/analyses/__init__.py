"""One question about an input in each module or package, declared with its result, its work and its public function."""
