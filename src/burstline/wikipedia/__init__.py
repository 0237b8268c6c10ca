"""What Wikipedia knows: which phrases are names, and which pages people are reading."""
