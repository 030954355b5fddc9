// A C++ program with templates, namespaces, operators, virtual calls, lambdas and exceptions.
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace numbers
{
struct Fraction {
    long top, bottom;

    explicit Fraction(long above = 0, long below = 1) : top(above), bottom(below)
    {
        if (!bottom)
            throw std::domain_error("division by zero");
        long common = std::gcd(top, bottom);
        top /= common;
        bottom /= common;
    }

    Fraction operator+(const Fraction &other) const
    {
        return Fraction(top * other.bottom + other.top * bottom, bottom * other.bottom);
    }

    Fraction operator/(const Fraction &other) const
    {
        return Fraction(top * other.bottom, bottom * other.top);
    }
};

std::ostream &operator<<(std::ostream &out, const Fraction &value)
{
    return out << value.top << '/' << value.bottom;
}
} // namespace numbers

namespace calculator
{
struct Machine {
    virtual ~Machine() = default;
    virtual void run(const std::string &program) = 0;
};

template <typename Number> class StackMachine : public Machine
{
    std::vector<Number> stack;
    const std::map<std::string, std::function<Number(Number, Number)>> operations = {
        {"+", [](Number a, Number b) { return a + b; }},
        {"/", [](Number a, Number b) { return a / b; }}};

    Number pop()
    {
        if (stack.empty())
            throw std::out_of_range("the stack is empty");
        Number top = stack.back();
        stack.pop_back();
        return top;
    }

    void obey(const std::string &word)
    {
        auto operation = operations.find(word);
        if (operation == operations.end()) {
            stack.push_back(Number(std::stol(word)));
            return;
        }
        Number second = pop();
        stack.push_back(operation->second(pop(), second));
    }

  public:
    void run(const std::string &program) override
    {
        std::istringstream words(program);
        for (std::string word; words >> word;)
            obey(word);
        std::cout << pop() << '\n';
    }
};
} // namespace calculator

int main(int argc, char **argv)
{
    std::vector<std::unique_ptr<calculator::Machine>> machines;
    machines.push_back(std::make_unique<calculator::StackMachine<numbers::Fraction>>());
    machines.push_back(std::make_unique<calculator::StackMachine<double>>());
    int failures = 0;
    for (int i = 1; i < argc; i++) {
        for (const auto &machine : machines) {
            try {
                machine->run(argv[i]);
            } catch (const std::exception &error) {
                std::cout << "failed: " << error.what() << '\n';
                failures++;
            }
        }
    }
    return failures;
}
