// Puts a large heap on huge pages.
#pragma once

namespace gridmarket::cli {

/// A simulation visits thousands of participants at random, and on small pages each visit also
/// misses the address cache. A node is better off without: it would only idle in more memory.
void prefer_huge_pages();

}  // namespace gridmarket::cli
