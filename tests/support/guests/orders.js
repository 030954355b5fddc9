// Parsing, closures, strings, regular expressions, numbers, JSON, errors and garbage.
// The caller defines `count`, of up to 400 orders.
var seed = 1;
function random(limit) {
    seed = seed * 16807 % 2147483647;
    return seed % limit;
}

function order(number) {
    if (number % 97 === 0)
        throw new RangeError("order " + number + " is lost");
    return {name: "item-" + random(40).toString(36), price: random(10000) / 100, count: random(9)};
}

var orders = [], lost = [];
for (var number = 401 - count; number <= 400; number++) {
    try {
        orders.push(order(number));
    } catch (error) {
        lost.push(error.message.replace(/\D+(\d+).*/, "#$1"));
    }
}

var totals = JSON.parse(JSON.stringify(orders)).reduce(function (sums, each) {
    sums[each.name] = (sums[each.name] || 0) + each.price * each.count;
    return sums;
}, {});
Object.keys(totals).sort().map(function (name) {
    return name.toUpperCase() + " " + totals[name].toFixed(2) + " " + Math.log(totals[name]);
}).concat(lost, new Date(1e12).toISOString()).join("\n");
