# Writes OUTPUT, a source file that holds every YAML file under ROOT as a string.
file(GLOB_RECURSE files RELATIVE "${ROOT}" "${ROOT}/*.yaml")
list(SORT files)
set(rows "")
foreach(name IN LISTS files)
  file(READ "${ROOT}/${name}" text)
  string(APPEND rows "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.hpp\"

std::span<const closim::EmbeddedFile> closim::embedded_files() {
  static constexpr EmbeddedFile files[] = {
${rows}  };
  return files;
}
")
