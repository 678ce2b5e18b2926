// The size of a packed struct is not worked out.

#pragma pack(push, 1)
struct Entry {
  char kind;
  double value;
};
#pragma pack(pop)

void packed() {
  fill<<<8, 64, 4096 * sizeof(Entry)>>>(0);  // want <<<8, 64, 4096 * sizeof_Entry>>> unknown
}
