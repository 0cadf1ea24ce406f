// Lets a value name its fields for the wire and the journal without including a serialiser.
#pragma once

#define GRIDMARKET_FIELDS(...)       \
  template <class Archive>           \
  void serialize(Archive& archive) { \
    archive(__VA_ARGS__);            \
  }
