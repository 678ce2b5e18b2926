#include <dlfcn.h>
#include <elf.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "capture.h"

// FatWrapper is __fatBinC_Wrapper_t of fatbinary_section.h.
typedef struct {
  uint32_t magic, version;
  const char *fat_binary;
} FatWrapper;

typedef struct {
  uint32_t magic;
  uint16_t version, header_bytes;
  uint64_t bytes;
} FatHeader;

static const char wrapper_magic[] = "\xb1\x43\x62\x46", fat_magic[] = "\x50\xed\x55\xba";

typedef struct {
  Handle handle;
  Image *image;
} Link;

static void *links;

static int by_handle(const void *a, const void *b) { return memcmp(a, b, sizeof(Handle)); }

static Link *find_link(Handle handle) {
  Link **found = tfind(&handle, &links, by_handle);
  return found ? *found : NULL;
}

// The driver reuses handles, so a link may be replaced.
static void set_link(Handle handle, Image *image) {
  Link *link = find_link(handle);
  if (!link && image && (link = store_allocate(sizeof *link))) {
    link->handle = handle;
    tsearch(link, &links, by_handle);
  }
  if (link) link->image = image;
}

Image *image_of(Handle handle) {
  Link *link = find_link(handle);
  return link && link->image && !link->image->is_unloaded ? link->image : NULL;
}

static bool starts_with(const char *code, const char *magic) { return strncmp(code, magic, strlen(magic)) == 0; }

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

static size_t cubin_bytes(const char *code) {
  Elf64_Ehdr header;
  memcpy(&header, code, sizeof header);
  size_t end = larger(header.e_shoff + (size_t)header.e_shnum * header.e_shentsize,
                      header.e_phoff + (size_t)header.e_phnum * header.e_phentsize);
  return header.e_ident[EI_CLASS] == ELFCLASS64 ? end : 0;
}

// The driver has taken the code, so its headers hold. It is 0 for a format that is not known.
static size_t code_bytes(const char *code) {
  if (starts_with(code, ELFMAG)) return cubin_bytes(code);
  if (!starts_with(code, fat_magic)) return strstr(code, ".target") ? strlen(code) : 0;
  FatHeader header;
  memcpy(&header, code, sizeof header);
  return header.header_bytes + header.bytes;
}

static bool is_library(const char *owner) {
  const char *prefix = getenv("GPUCFG_LIBRARIES");
  while (prefix && *prefix) {
    size_t length = strcspn(prefix, ":");
    if (length > 0 && strncmp(owner, prefix, length) == 0) return true;
    prefix += length + (prefix[length] == ':');
  }
  return false;
}

// Gives the name of the file that holds some place. It is false if there is none.
static bool find_owner(char owner[NAME_BYTES], const void *place) {
  Dl_info object;
  if (!dladdr(place, &object) || !object.dli_fname) return false;
  (void)snprintf(owner, NAME_BYTES, "%s", basename(object.dli_fname));
  return true;
}

static Image *new_image(Handle handle, const char owner[NAME_BYTES]) {
  Image *image = store_allocate(sizeof *image);
  set_link(handle, image);
  if (!image) return NULL;
  memcpy(image->owner, owner, NAME_BYTES);
  image->is_library = is_library(owner);
  return image;
}

static void copy_code(Image *image, const char *code) {
  image->bytes = image->is_library ? 0 : code_bytes(code);
  char *copy = image->bytes ? store_allocate(image->bytes + 1) : NULL;
  image->code = copy ? memcpy(copy, code, image->bytes) : NULL;
  image->is_copy = true;
}

void image_loaded(Handle handle, const void *code, const void *caller) {
  char owner[NAME_BYTES] = "";
  // Code in a file's own wrapper stays until it is unloaded. Other code may be freed or overwritten at once.
  bool is_wrapped = starts_with(code, wrapper_magic), stays = is_wrapped && find_owner(owner, code);
  if (!stays) find_owner(owner, caller);
  if (is_wrapped) code = ((const FatWrapper *)code)->fat_binary;
  if (!capture_enter()) return;
  Image *image = new_image(handle, owner);
  if (image && stays) image->code = code;
  if (image && !stays) copy_code(image, code);
  capture_leave();
}

static void read_code(Image *image, const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
  if (!file) return;
  image->bytes = (size_t)status.st_size;
  char *copy = store_allocate(image->bytes + 1);
  if (copy) image->bytes = fread(copy, 1, image->bytes, file);
  image->code = copy;
  image->is_copy = true;
  (void)fclose(file);
}

void image_loaded_from_file(Handle handle, const char *path, const void *caller) {
  char owner[NAME_BYTES] = "";
  find_owner(owner, caller);
  if (!capture_enter()) return;
  Image *image = new_image(handle, owner);
  if (image) read_code(image, path);
  capture_leave();
}

static void drop_code(Image *image) {
  if (image->is_copy) store_release((void *)image->code, image->bytes + 1);
  image->code = NULL;
}

void image_unloaded(Handle handle) {
  Image *image = image_of(handle);
  if (!image) return;
  drop_code(image);
  image->is_unloaded = true;
}

void image_shared(Handle handle, Handle parent) { set_link(handle, image_of(parent)); }

void image_has_variable(Handle handle, const char *name) {
  Image *image = image_of(handle);
  if (!image || image->is_library) return;
  for (const Variable *known = image->variables; known; known = known->next) {
    if (strcmp(known->name, name) == 0) return;
  }
  size_t bytes = strlen(name) + 1;
  Variable *variable = store_allocate(sizeof *variable + bytes);
  if (!variable) return;
  memcpy(variable->name, name, bytes);
  variable->next = image->variables;
  image->variables = variable;
}

void image_save(Image *image) {
  if (!image->code) return;
  if (!image->is_copy) image->bytes = code_bytes(image->code);
  const char *extension = starts_with(image->code, ELFMAG)      ? "cubin"
                          : starts_with(image->code, fat_magic) ? "fatbin"
                                                                : "ptx";
  FILE *file = image->bytes && store_claim(image->bytes, true) ? store_create(image->file, "code", extension) : NULL;
  bool is_whole = file && fwrite(image->code, 1, image->bytes, file) == image->bytes;
  if (file && fclose(file)) is_whole = false;
  if (!is_whole) image->file[0] = '\0';
  drop_code(image);
}
