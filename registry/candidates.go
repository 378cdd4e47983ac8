package registry

import "slices"

// indexByPermission lists the position of each action once: under its rarest permission, or under ""
// if it has none.
func indexByPermission(entries []*Entry) map[string][]int {
	uses := map[string]int{}
	for _, entry := range entries {
		for _, permission := range entry.Permissions {
			uses[permission]++
		}
	}
	index := map[string][]int{}
	for position, entry := range entries {
		rarest := ""
		if len(entry.Permissions) > 0 {
			rarest = slices.MinFunc(entry.Permissions, func(a, b string) int { return uses[a] - uses[b] })
		}
		index[rarest] = append(index[rarest], position)
	}
	return index
}

// Candidates returns the positions in Actions, in order, of the actions that a user with these permissions
// might be allowed. It only leaves out actions that are sure to be denied, so each one still needs a decision.
func (r *Revision) Candidates(permissions []string) []int {
	index, listed, count := r.byPermission(), make([]bool, len(r.entries)), 0
	for _, permission := range append(slices.Clip(permissions), "") {
		for _, position := range index[permission] {
			if !listed[position] {
				listed[position] = true
				count++
			}
		}
	}
	positions := make([]int, 0, count)
	for position, isCandidate := range listed {
		if isCandidate {
			positions = append(positions, position)
		}
	}
	return positions
}
