// SPDX-License-Identifier: GPL-2.0
// Templates, virtual calls, lambdas and exceptions, in two threads.
#include <algorithm>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "program.h"

FUNCTION void mark()
{
	work(10);
	STAY();
}

namespace shapes {

struct Shape {
	virtual ~Shape() = default;
	virtual int area() const = 0;
};

template <int N> struct Square : Shape {
	__attribute__((noipa)) int area() const override { return N * N; }
};

struct Guard {
	__attribute__((noipa)) ~Guard() { mark(); STAY(); }
};

}

// Only the outermost level catches, and only the one below it has anything to clean up.
FUNCTION void descend(int depth)
{
	if (depth == 4)
		throw std::runtime_error("deep");
	if (depth == 1) {
		shapes::Guard guard;
		descend(depth + 1);
	} else if (depth == 0) {
		try {
			descend(depth + 1);
		} catch (const std::exception &) {
			mark();
		}
	} else if (depth < 4) {
		descend(depth + 1);
	}
	STAY();
}

FUNCTION int measure()
{
	std::vector<std::unique_ptr<shapes::Shape>> all;
	std::map<std::string, int> counts;

	for (int n = 0; n < 50; n++) {
		all.push_back(std::make_unique<shapes::Square<3>>());
		all.push_back(std::make_unique<shapes::Square<2>>());
	}
	std::sort(all.begin(), all.end(), [](auto &a, auto &b) { return a->area() < b->area(); });
	for (auto &shape : all)
		counts[std::to_string(shape->area())]++;
	return counts.size();
}

int main()
{
	std::thread other([] { measure(); });

	descend(0);
	mark();
	other.join();
	return measure() - 2;
}
