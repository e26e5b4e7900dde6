// Scales and axes of SVG drawings.
#pragma once

#include <string>
#include <vector>

namespace closim {

// Runs between round numbers that are 1, 2 or 5 times a power of ten apart.
class Scale {
 public:
  // Maps `least` to `most` onto `from` to `to`.
  Scale(double least, double most, double from, double to, double least_step = 0);

  double operator()(double value) const { return from_ + (value / step_ - first_) / steps_ * (to_ - from_); }
  [[nodiscard]] double from() const { return from_; }
  [[nodiscard]] double to() const { return to_; }

  struct Label {
    double value;
    std::string text;
  };
  [[nodiscard]] std::vector<Label> labels() const;

 private:
  double from_;
  double to_;
  double step_;
  double first_;
  int steps_;
};

std::string x_axis(const Scale& x, const std::vector<Scale::Label>& labels, double y, std::string_view title);
// With a grid line across `x` at each label.
std::string y_axis(const Scale& y, const Scale& x, std::string_view title);

// The unit that suits times up to the one given.
struct TimeUnit {
  explicit TimeUnit(double longest_s)
      : name(longest_s >= 1      ? "s"
             : longest_s >= 1e-3 ? "ms"
                                 : "us"),
        per_second(longest_s >= 1      ? 1
                   : longest_s >= 1e-3 ? 1e3
                                       : 1e6) {}
  [[nodiscard]] std::string title(const std::string& quantity) const { return quantity + " (" + name + ')'; }

  std::string name;
  double per_second;
};

}  // namespace closim
