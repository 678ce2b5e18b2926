package formula

import "slices"

// atom is an integer that polynomials treat as an unknown: a variable, a
// quotient, a remainder, or a part of a formula that is not looked into.
type atom struct {
	interval
	// of is the part of the formula, for the last kind.
	of *Expr
}

// division records that dividend = quotient*divisor + remainder, with the remainder from 0 to below the divisor.
type division struct {
	dividend, divisor   polynomial
	quotient, remainder atomID
}

// fact is a range that a polynomial lies in.
type fact struct {
	polynomial
	interval
}

// assumption is a condition that is taken to be true, or false.
type assumption struct {
	condition *Expr
	holds     bool
}

// knowledge is what holds in one box of the variables' values, under some assumptions.
type knowledge struct {
	// atoms is indexed by atomID-1, and starts with the variables.
	atoms       []atom
	divisions   []division
	facts       []fact
	assumptions []assumption
	// impossible says that the assumptions contradict each other.
	impossible bool
}

const maxAtoms = 250

// mark returns the present knowledge, for going back to after an assumption.
func (k *knowledge) mark() knowledge {
	saved := *k
	k.atoms = slices.Clone(k.atoms)
	return saved
}

func (k *knowledge) newAtom(values interval, of *Expr) (atomID, bool) {
	if len(k.atoms) >= maxAtoms {
		return 0, false
	}
	k.atoms = append(k.atoms, atom{values, of})
	return atomID(len(k.atoms)), true
}

// polynomialOf is the atom itself, or its value if it has only one.
func (k *knowledge) polynomialOf(id atomID) polynomial {
	if values := k.atoms[id-1].interval; values.isSingle() {
		return constantPolynomial(values.low)
	}
	return polynomial{{monomial(id), one}}
}

// learn records that a polynomial lies in a range.
func (k *knowledge) learn(p polynomial, values interval) {
	if last := len(p) - 1; last >= 0 && p[last].monomial == 0 {
		low, lowErr := values.low.sub(p[last].factor)
		high, highErr := values.high.sub(p[last].factor)
		if lowErr != nil || highErr != nil {
			return
		}
		p, values = p[:last], interval{low, high}
	}
	switch {
	case values.isEmpty() || len(p) == 0:
		k.impossible = k.impossible || values.isEmpty() || !values.hasZero()
	case len(p) == 1 && p[0].degree() == 1:
		known := &k.atoms[p[0].monomial-1]
		if narrowed := known.meet(values.dividedBy(p[0].factor)); narrowed.isEmpty() {
			k.impossible = true
		} else {
			known.interval = narrowed
		}
	default:
		// With its nearer end at 0, a fact keeps its sign when it is multiplied.
		end := just(values.low)
		if negated(values.low).Cmp(values.high) > 0 {
			end = just(values.high)
		}
		var a algebra
		shifted, fits := corners(opSub, values, end)
		p = a.sub(p, constantPolynomial(end.low))
		if fits && !a.failed {
			k.facts = append(k.facts, fact{p, shifted})
		}
	}
}

// plainRange encloses a polynomial term by term.
func (k *knowledge) plainRange(p polynomial) interval {
	sum, fits := just(Int{}), true
	for _, t := range p {
		product := just(t.factor)
		for m := t.monomial; m != 0 && fits; m >>= 8 {
			product, fits = corners(opMul, product, k.atoms[m&0xff-1].interval)
		}
		if fits {
			sum, fits = corners(opAdd, sum, product)
		}
		if !fits {
			return anyValue
		}
	}
	return sum
}

// rangeByEnds puts in both ends of an atom that several terms share. No power of
// it may occur, so that the extremes lie at those ends.
func (k *knowledge) rangeByEnds(p polynomial, depth int) interval {
	values := k.plainRange(p)
	if depth == 0 || len(p) < 2 || p[0].degree() < 2 || !values.hasZero() {
		return values
	}
	for id := atomID(len(k.atoms)); id > 0; id-- {
		if !p.mentions(id) {
			continue
		}
		var a algebra
		multiple, rest := a.divide(p, polynomial{{monomial(id), one}})
		if len(multiple) < 2 || multiple.mentions(id) {
			continue
		}
		ends := k.atoms[id-1].interval
		if low, high := a.add(rest, a.scale(multiple, ends.low)), a.add(rest, a.scale(multiple, ends.high)); !a.failed {
			return values.meet(k.rangeByEnds(low, depth-1).join(k.rangeByEnds(high, depth-1)))
		}
	}
	return values
}

// rangeOf encloses a polynomial more tightly: by the facts, and by writing each
// quotient in terms of its remainder, which is what proves cdiv(n,256)*256 >= n.
func (k *knowledge) rangeOf(p polynomial) interval {
	values, scale := anyValue, one
	for next := len(k.divisions) - 1; ; next-- {
		values = values.meet(k.rangeByFacts(p, 2).dividedBy(scale))
		if values.isSingle() || values.isEmpty() {
			return values
		}
		for next >= 0 && !p.mentions(k.divisions[next].quotient) {
			next--
		}
		if next < 0 {
			return values
		}
		var a algebra
		d := &k.divisions[next]
		factor := greater(d.divisor[0].factor, negated(d.divisor[0].factor))
		multiple, rest := a.divide(a.scale(p, factor), a.plus(nil, term{monomial(d.quotient), one}, d.divisor))
		p, scale = a.add(rest, a.mul(multiple, a.sub(d.dividend, k.polynomialOf(d.remainder)))), a.checked(scale.mul(factor))
		if a.failed {
			return values
		}
	}
}

func (p polynomial) mentions(id atomID) bool {
	return slices.ContainsFunc(p, func(t term) bool {
		_, has := t.over(monomial(id))
		return has
	})
}

// rangeByFacts takes a multiple of a fact out of a polynomial, up to depth times over.
func (k *knowledge) rangeByFacts(p polynomial, depth int) interval {
	values := k.rangeByEnds(p, 3)
	for i := 0; i < len(k.facts) && depth > 0 && !p.isConstant(); i++ {
		f := &k.facts[i]
		lead := f.polynomial[0]
		if !p.mentions(atomID(lead.monomial >> (8 * (lead.degree() - 1)))) {
			continue
		}
		var a algebra
		scale := greater(lead.factor, negated(lead.factor))
		multiple, rest := a.divide(a.scale(p, scale), f.polynomial)
		if a.failed || len(multiple) == 0 {
			continue
		}
		if taken, fits := corners(opMul, k.plainRange(multiple), f.interval); fits {
			if sum, fits := corners(opAdd, taken, k.rangeByFacts(rest, depth-1)); fits {
				values = values.meet(sum.dividedBy(scale))
			}
		}
	}
	return values
}

// floorDivide returns the quotient and the remainder of what is not negative by what is positive.
func (k *knowledge) floorDivide(a *algebra, dividend, divisor value) (quotient, remainder polynomial) {
	if quotient, remainder, exact := k.divideExactly(a, dividend.form, divisor.form); exact {
		return quotient, remainder
	}
	at := slices.IndexFunc(
		k.divisions,
		func(d division) bool { return d.dividend.equals(dividend.form) && d.divisor.equals(divisor.form) },
	)
	if at < 0 {
		quotients, _ := corners(opFloorDiv, dividend.interval, divisor.interval)
		q, _ := k.newAtom(k.capped(quotients, dividend.form, divisor.form), nil)
		r, hasRoom := k.newAtom(remainders(dividend.interval, divisor.interval), nil)
		if !hasRoom || len(divisor.form) == 0 {
			a.failed = true
			return nil, nil
		}
		at, k.divisions = len(k.divisions), append(k.divisions, division{dividend.form, divisor.form, q, r})
		if room := a.sub(divisor.form, k.polynomialOf(r)); !divisor.form.isConstant() && !a.failed {
			k.learn(room, interval{one, divisor.high})
		}
	}
	d := k.divisions[at]
	quotient = k.polynomialOf(d.quotient)
	if quotient.isConstant() {
		return quotient, a.sub(d.dividend, a.mul(quotient, d.divisor))
	}
	return quotient, k.polynomialOf(d.remainder)
}

// capped bounds a quotient by an earlier divisor, as in a grid folded to cdiv(n, cdiv(n, 65535)).
func (k *knowledge) capped(quotients interval, dividend, divisor polynomial) interval {
	for _, d := range k.divisions {
		if !d.divisor.isConstant() || !divisor.mentions(d.quotient) {
			continue
		}
		var a algebra
		most := d.divisor[0].factor
		if room := a.sub(a.add(a.scale(divisor, most), divisor), dividend); !a.failed && k.rangeOf(room).low.Sign() > 0 &&
			most.Cmp(quotients.low) >= 0 {
			quotients.high = lesser(quotients.high, most)
		}
	}
	return quotients
}

// divideExactly divides where the remainder is known: from the terms, or from
// a remainder that was assumed, as n/256 after n%1024 == 0.
func (k *knowledge) divideExactly(a *algebra, dividend, divisor polynomial) (quotient, remainder polynomial, exact bool) {
	for next := len(k.divisions) - 1; !a.failed; next-- {
		quotient, remainder = a.divide(dividend, divisor)
		if len(remainder) == 0 {
			return quotient, nil, true
		}
		if remainder.isConstant() && divisor.isConstant() && len(divisor) > 0 {
			whole := constantPolynomial(a.checked(remainder[0].factor.divide(opFloorDiv, divisor[0].factor)))
			return a.add(quotient, whole), a.sub(remainder, a.mul(whole, divisor)), true
		}
		for next >= 0 && !k.atoms[k.divisions[next].remainder-1].isSingle() {
			next--
		}
		if next < 0 {
			break
		}
		d := &k.divisions[next]
		multiple, rest := a.divide(dividend, d.dividend)
		dividend = a.add(
			rest,
			a.mul(multiple, a.add(a.mul(k.polynomialOf(d.quotient), d.divisor), k.polynomialOf(d.remainder))),
		)
	}
	return nil, nil, false
}
