// A tiny language JIT for x86-64. Each argument is a program of its own source:
//
//     calc 'square(x) = x * x; fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)' 'square(fib(9))'
//
// A function is compiled when a printed expression first needs it. One that calls no other is
// inlined. A division by zero throws a C++ exception through the generated code.
#include <jitsym.h>

#include <cstring>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string>
#include <sys/mman.h>
#include <vector>

namespace
{

struct Node {
    char kind; // an operator, '0' for a number, 'v' for a variable or 'f' for a call
    uint32_t line;
    std::string name;
    std::vector<Node> operands;
};

struct Function {
    std::string name, file;
    std::vector<std::string> parameters;
    Node body;
    bool calls = false;
    void *code = nullptr;
};

constexpr size_t cache_size = 1 << 20;
constexpr uint16_t rbp = 6; // its DWARF number
jitsym *js;
unsigned char *cache_next, *cache_end;
std::map<std::string, Function> functions;

struct Parser {
    const char *at;
    uint32_t line = 1;
    bool has_call = false;

    char peek()
    {
        for (; isspace(static_cast<unsigned char>(*at)); at++)
            line += *at == '\n';
        return *at;
    }
    bool take(char wanted)
    {
        return peek() == wanted && ++at;
    }
    void expect(char wanted)
    {
        if (!take(wanted))
            throw std::runtime_error("line " + std::to_string(line) + " lacks a " + wanted);
    }
    Node primary()
    {
        if (take('(')) {
            Node inner = expression();
            return expect(')'), inner;
        }
        Node node{isdigit(static_cast<unsigned char>(peek())) ? '0' : 'v', line, "", {}};
        while (isalnum(static_cast<unsigned char>(*at)))
            node.name += *at++;
        if (node.name.empty())
            throw std::runtime_error("line " + std::to_string(line) + " lacks a value");
        if (node.kind == 'v' && take('(')) {
            node.kind = 'f', has_call = true;
            do
                node.operands.push_back(expression());
            while (take(','));
            expect(')');
        }
        return node;
    }
    Node binary(size_t level)
    {
        static const std::string operators[] = {"<", "+-", "*/"};
        Node left = level < 3 ? binary(level + 1) : primary();
        while (level < 3 && operators[level].find(peek()) != std::string::npos)
            left = Node{*at++, line, "", {left, binary(level + 1)}};
        return left;
    }
    Node expression()
    {
        Node test = binary(0);
        if (!take('?'))
            return test;
        Node then = expression();
        return expect(':'), Node{'?', test.line, "", {test, then, expression()}};
    }
};

int64_t divide(int64_t dividend, int64_t divisor)
{
    if (divisor == 0 || (divisor == -1 && dividend == INT64_MIN))
        throw std::runtime_error("division by zero, or overflow");
    return dividend / divisor;
}

// Each value is computed in rax. Variables and temporaries have slots below rbp.
struct Compiler {
    using Slots = std::map<std::string, int32_t>;
    std::string code;
    int32_t frame_size = 0;
    std::vector<jitsym_line> lines;
    std::vector<jitsym_inline> inlines;
    std::vector<jitsym_variable> variables;
    std::vector<Function *> callees;

    uint32_t offset() const
    {
        return code.size();
    }
    template <class Operand> uint32_t emit(const char *opcode, Operand operand)
    {
        code.append(opcode).append(reinterpret_cast<char *>(&operand), sizeof operand);
        return offset();
    }
    void patch(uint32_t end, int32_t value)
    {
        memcpy(&code[end - 4], &value, 4);
    }
    int32_t spill(const char *store = "\x48\x89\x85") // mov [rbp + slot], rax
    {
        emit(store, -(frame_size += 8));
        return -frame_size;
    }
    void start_line(const Function &in, uint32_t line)
    {
        if (lines.empty() || lines.back().line != line || lines.back().file != in.file.c_str())
            lines.push_back({in.file.c_str(), line, offset()});
    }
    void body(const Function &in, const std::vector<int32_t> &arguments, uint16_t depth)
    {
        Slots slots;
        for (size_t i = 0; i < arguments.size(); i++)
            slots[in.parameters[i]] = arguments[i];
        uint32_t start = offset();
        lines.push_back({in.file.c_str(), in.body.line, start});
        value(in.body, in, slots, depth);
        for (const std::string &name : in.parameters)
            variables.push_back({name.c_str(), start, offset(), JITSYM_TYPE_SIGNED, 8, depth, rbp,
                                 slots[name],
                                 JITSYM_VARIABLE_IN_MEMORY | JITSYM_VARIABLE_PARAMETER});
    }
    void call(const Node &node, const Function &in, const std::vector<int32_t> &arguments)
    {
        auto found = functions.find(node.name);
        if (found == functions.end() || found->second.parameters.size() != arguments.size())
            throw std::runtime_error("no function " + node.name + " takes those arguments");
        Function &callee = found->second;
        if (!callee.calls) {
            uint32_t start = offset();
            body(callee, arguments, 1);
            inlines.push_back(
                {callee.name.c_str(), in.file.c_str(), start, offset(), 1, node.line, 0, 0});
            return start_line(in, node.line);
        }
        for (size_t i = 0; i < arguments.size(); i++)
            emit(i ? "\x48\x8b\xb5" : "\x48\x8b\xbd", arguments[i]); // mov rsi or rdi, [rbp + slot]
        emit("\x48\xb8", &callee.code);                              // mov rax, address
        code += "\xff\x10";                                          // call [rax]
        callees.push_back(&callee);
    }
    void arithmetic(char kind, int32_t left)
    {
        emit("\x48\x89\xc6\x48\x8b\x85", left); // mov rsi, rax; mov rax, [rbp + slot]
        if (kind == '/') {
            emit("\x48\x89\xc7\x48\xb8", divide); // mov rdi, rax; mov rax, address
            code += "\xff\xd0";                   // call rax
        }
        code += kind == '+' ? "\x48\x01\xf0" : "";                         // add rax, rsi
        code += kind == '-' ? "\x48\x29\xf0" : "";                         // sub rax, rsi
        code += kind == '*' ? "\x48\x0f\xaf\xc6" : "";                     // imul rax, rsi
        code += kind == '<' ? "\x48\x39\xf0\x0f\x9c\xc0\x0f\xb6\xc0" : ""; // cmp; setl; movzx
    }
    void value(const Node &node, const Function &in, const Slots &slots, uint16_t depth)
    {
        auto operand = [&](size_t index) { value(node.operands[index], in, slots, depth); };
        start_line(in, node.line);
        if (node.kind == '0') {
            emit("\x48\xb8", std::stoll(node.name)); // mov rax, number
        } else if (node.kind == 'v') {
            if (!slots.count(node.name))
                throw std::runtime_error("no variable " + node.name);
            emit("\x48\x8b\x85", slots.at(node.name)); // mov rax, [rbp + slot]
        } else if (node.kind == '?') {
            operand(0);
            uint32_t to_else = emit("\x48\x85\xc0\x0f\x84", 0); // test rax, rax; jz
            operand(1);
            uint32_t to_end = emit("\xe9", 0); // jmp
            patch(to_else, offset() - to_else);
            operand(2);
            patch(to_end, offset() - to_end);
        } else {
            std::vector<int32_t> spilled;
            for (size_t i = 0; i < node.operands.size(); i++)
                operand(i), spilled.push_back(spill());
            start_line(in, node.line);
            node.kind == 'f' ? call(node, in, spilled) : arithmetic(node.kind, spilled[0]);
        }
    }
};

void compile(Function &function)
{
    Compiler out;
    uint32_t sized = out.emit("\x55\x48\x89\xe5\x48\x81\xec", 0); // push rbp; mov rbp, rsp; sub rsp
    std::vector<int32_t> arguments;
    for (size_t i = 0; i < function.parameters.size(); i++) // mov [rbp + slot], rdi or rsi
        arguments.push_back(out.spill(i ? "\x48\x89\xb5" : "\x48\x89\xbd"));
    out.body(function, arguments, 0);
    out.code += "\xc9\xc3"; // leave; ret
    out.patch(sized, (out.frame_size + 15) & -16);
    if (out.offset() > cache_end - cache_next)
        throw std::runtime_error("the code cache is full");

    jitsym_block block = JITSYM_INIT(jitsym_block);
    block.code = function.code =
        memcpy(cache_next, out.code.data(), block.code_size = out.offset());
    block.name = function.name.c_str();
    block.flags = JITSYM_BLOCK_FRAME_POINTER | JITSYM_BLOCK_PREAMBLE;
    block.lines = out.lines.data(), block.line_count = out.lines.size();
    block.inlines = out.inlines.data(), block.inline_count = out.inlines.size();
    block.variables = out.variables.data(), block.variable_count = out.variables.size();
    jitsym_add_block(js, &block);
    cache_next += block.code_size;

    for (Function *callee : out.callees)
        if (!callee->code)
            compile(*callee);
}

void define(Function function, const Node &head, uint32_t last_line)
{
    std::vector<jitsym_variable> variables;
    for (const Node &parameter : head.operands) {
        function.parameters.push_back(parameter.name);
        variables.push_back({parameter.name.c_str(), 0, 0, JITSYM_TYPE_SIGNED, 8, 0, 0, 0, 0});
    }
    function.name = head.name;
    if (head.kind != 'f' || variables.size() > 2 || !functions.emplace(head.name, function).second)
        throw std::runtime_error("a function needs a new name, and one or two parameters");
    jitsym_function declared = JITSYM_INIT(jitsym_function);
    declared.name = head.name.c_str(), declared.file = function.file.c_str();
    declared.first_line = function.body.line, declared.last_line = last_line;
    declared.variables = variables.data(), declared.variable_count = variables.size();
    jitsym_declare(js, &declared, nullptr);
}

void run(const std::string &file, const char *text)
{
    jitsym_add_source(js, file.c_str(), text, strlen(text));
    for (Parser in{text}; in.peek(); in.take(';')) {
        Function function{"toplevel", file, {}, in.expression()};
        if (in.take('=')) {
            Node head = function.body;
            in.has_call = false;
            function.body = in.expression();
            function.calls = in.has_call;
            define(function, head, in.line);
        } else {
            compile(function);
            std::cout << reinterpret_cast<int64_t (*)()>(function.code)() << std::endl;
        }
    }
}

} // namespace

int main(int argc, char **argv)
{
    void *cache;
    if (jitsym_open(nullptr, &js) != 0 ||
        jitsym_cache_map(js, nullptr, cache_size, PROT_READ | PROT_WRITE | PROT_EXEC, &cache) !=
            0 ||
        jitsym_unwind_region(js, cache, cache_size) != 0)
        return 1;
    cache_next = static_cast<unsigned char *>(cache), cache_end = cache_next + cache_size;
    try {
        for (int i = 1; i < argc; i++)
            run("<eval " + std::to_string(i) + ">", argv[i]);
    } catch (const std::exception &error) {
        std::cerr << "calc: " << error.what() << '\n';
        return 1;
    }
}
