package study

import (
	"cmp"
	"slices"
)

// Settle divides anew the time in which kernels overlapped, where some of them fill the GPU. Timers cannot tell running
// from waiting, but a kernel's time alone can. It is for the end, once each study has its gain.
func (p *Program) Settle() {
	var wide []*Study
	var poolUS, wideUS, floorUS float64
	overlapping := slices.DeleteFunc(slices.Clone(p.Studies), func(s *Study) bool { return !s.Site.Captured.Launch.Overlaps() })
	for _, s := range overlapping {
		if l := s.Site.Captured.Launch; l.FillsGPU() {
			wide, wideUS = append(wide, s), wideUS+s.aloneUS()
		}
	}
	if wideUS == 0 {
		return
	}
	for _, s := range overlapping {
		l := s.Site.Captured.Launch
		poolUS, s.TimeUS = poolUS+l.TimeUS(), s.TimeUS-l.TimeUS()
		if !l.FillsGPU() {
			ownUS := min(l.TimeUS(), s.aloneUS()*min(1, l.Waves()))
			// However fast the others get, it runs to its end.
			floorUS = max(floorUS, min(s.aloneUS(), l.TimeUS()/(1-l.Shared))-ownUS)
			poolUS, s.TimeUS, s.SavedUS = poolUS-ownUS, s.TimeUS+ownUS, min(s.SavedUS, ownUS)
		}
	}
	var savedUS float64
	for _, s := range wide {
		s.TimeUS += poolUS * s.aloneUS() / wideUS
		s.SavedUS *= min(1, poolUS/wideUS)
		savedUS += s.SavedUS
	}
	for _, s := range wide {
		if mostUS := max(0, poolUS-floorUS); savedUS > mostUS {
			s.SavedUS *= mostUS / savedUS
		}
	}
	slices.SortStableFunc(p.Studies, func(a, b *Study) int { return cmp.Compare(b.TimeUS, a.TimeUS) })
}

// CallAloneUS is how long a call of the studied launch takes with no other kernel beside it.
func (s *Study) CallAloneUS() float64 {
	l := s.Site.Captured.Launch
	if s.ReplayedUS == 0 && s.traced != nil && l.Overlaps() && !s.traced.TimeFollowsData() {
		return min(l.CallUS, s.traced.Outcome().TimeUS)
	}
	return min(l.CallUS, cmp.Or(s.ReplayedUS, l.CallUS))
}

func (s *Study) aloneUS() float64 { return s.CallAloneUS() * s.Site.Captured.Launch.TimedCalls() }
