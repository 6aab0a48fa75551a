//===- TypeIds.cpp --------------------------------------------------------===//
//
// MLIR gives most interfaces and analyses an ID when they are first used, and
// sorts and hashes those IDs. So a pass's work would depend on which passes ran
// before it. Here an ID is a hash of the type's name. It stands for an address,
// but nothing reads through it.
//
//===----------------------------------------------------------------------===//

#include <bit>
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <link.h>
#include <string_view>

#define REGISTER_TYPE_ID                                                       \
  "_ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9Str" \
  "ingRefE"

/// Whether the library that has `function` calls it through the dynamic linker.
/// If not, its own calls would miss us, and one type would get two IDs.
static bool callsItselfByName(void *function) {
  Dl_info place;
  link_map *library = nullptr;
  if (!dladdr1(function, &place, reinterpret_cast<void **>(&library),
               RTLD_DL_LINKMAP))
    return false;
  auto entryOf = [&](int64_t tag) -> uintptr_t {
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag; ++entry)
      if (entry->d_tag == tag)
        return entry->d_un.d_ptr;
    return 0;
  };
  const auto *calls = std::bit_cast<const Elf64_Rela *>(entryOf(DT_JMPREL));
  const auto *symbols = std::bit_cast<const Elf64_Sym *>(entryOf(DT_SYMTAB));
  const auto *names = std::bit_cast<const char *>(entryOf(DT_STRTAB));
  for (size_t call = 0; call < entryOf(DT_PLTRELSZ) / sizeof(*calls); ++call)
    if (std::strcmp(names + symbols[ELF64_R_SYM(calls[call].r_info)].st_name,
                    REGISTER_TYPE_ID) == 0)
      return true;
  return false;
}

/// `FallbackTypeIDResolver::registerImplicitTypeID(StringRef)`.
uintptr_t registerTypeId(const char *name, size_t size) asm(REGISTER_TYPE_ID);

uintptr_t registerTypeId(const char *name, size_t size) {
  static void *const own = dlsym(RTLD_NEXT, REGISTER_TYPE_ID);
  // There is none if MLIR was opened privately, as Python does.
  static const bool canReplace = !own || callsItselfByName(own);
  if (!canReplace)
    return reinterpret_cast<decltype(&registerTypeId)>(own)(name, size);
  // FNV-1a, aligned as a pointer is.
  uint64_t hash = 0xcbf29ce484222325;
  for (unsigned char letter : std::string_view(name, size))
    hash = (hash ^ letter) * 0x100000001b3;
  return (hash ^ (hash >> 32)) & ~uintptr_t(7);
}
