# Writes OUTPUT, a source file whose FUNCTION gives every file under ROOT that matches PATTERN.
file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/${PATTERN}")
list(SORT files)
set(rows "")
foreach(name IN LISTS files)
  file(READ "${ROOT}/${name}" text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.hpp\"

namespace closim::${NAMESPACE} {

std::span<const EmbeddedFile> ${FUNCTION}() {
  using std::operator\"\"sv;
  static constexpr EmbeddedFile files[] = {
${rows}  };
  return files;
}

}  // namespace closim::${NAMESPACE}
")
